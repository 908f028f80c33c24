#!lua
-- Pass the gate, then set the state of up to 250 (user, item) pairs, in order.
-- With no pairs it is the gate alone.
--
-- KEYS  the ticket, if ARGV[1] is 1; each limit's log; then, with pairs: meta, open slice,
--       net changes, sealed slice, and per pair: user's likes, item's count, item's recent changes
-- ARGV  tickets (0 or 1); limits; per limit: requests, window in ms; then, with pairs:
--       the backlog's bound; a string with a 1 (like) or 0 (unlike) per pair; per pair: item, user
-- Reply {'ok', outcome, count, ...}  per pair: 0 repeat, 1 changed, 2 no such item, 3 no such user
--       {'ticket'}                   the ticket must be checked in MySQL; nothing was counted
--       {'limited', n, ms}           limit n (from 1) refuses, and has room again in ms
--       {'new'}, {'closed', ms}      the shard has no mark, or was closed ms ago
--       {'full'}                     the backlog is at its bound
--       {'miss', mark, items, users, pairs}  the pairs (from 0) whose count, user, or state in a
--                                    partial set is unknown; no pair was written
local call, tonumber = redis.call, tonumber
local time = call('TIME')
local now = time[1] * 1000000 + time[2]
local now_ms = math.floor(now / 1000)
local now_text = string.format('%d', now_ms)

local k, a = tonumber(ARGV[1]), 2
if k == 1 and call('GET', KEYS[1]) ~= '1' then
  return {'ticket'}
end

-- A limit is a log of the times of admitted requests, oldest first.
for limit = 1, tonumber(ARGV[2]) do
  local log, requests, window = KEYS[k + 1], tonumber(ARGV[a + 1]), ARGV[a + 2]
  k, a = k + 1, a + 2
  local horizon = now_ms - window
  local length = call('RPUSH', log, now_text)
  if length > requests then
    local blocking = tonumber(call('LINDEX', log, length - requests - 1))
    if blocking > horizon then
      call('RPOP', log)
      return {'limited', limit, blocking - horizon}
    end
  end
  if length % 16 == 0 and tonumber(call('LINDEX', log, '15')) <= horizon then
    call('LTRIM', log, '16', '-1')
  end
  call('PEXPIRE', log, window)
end

if k == #KEYS then
  return {'ok'}
end

local meta, open, net, sealed = KEYS[k + 1], KEYS[k + 2], KEYS[k + 3], KEYS[k + 4]
local bound, wanted = tonumber(ARGV[a + 1]), ARGV[a + 2]
k, a = k + 4, a + 2
local size = #wanted

local mark, closed_at, last_stamp, last_seal, open_since, room, room_until, pinned, sealed_pinned =
  unpack(call('HMGET', meta, 'mark', 'closed_at', 'stamp', 'sealed_at', 'open_since', 'room',
    'room_until', 'open_pinned', 'sealed_pinned'))
if not mark then
  return {'new'}
elseif closed_at then
  return {'closed', now_ms - closed_at}
end

-- The backlog must stop short of maxmemory, or a broker in this Redis could not carry the message
-- that drains it. Clean keys are room too where they can be evicted.
local backlog = call('ZCARD', open) + call('ZCARD', sealed)
-- A change also pins its user's whole set, of which about ten members weigh as much as a change.
pinned = tonumber(pinned) or 0
local weight = backlog + (pinned + (tonumber(sealed_pinned) or 0)) / 10
if now_ms >= (tonumber(room_until) or 0) then
  local BYTES_PER_CHANGE, RESERVE = 2000, 1000000
  local memory = call('INFO', 'memory')
  local most = tonumber(memory:match('\nmaxmemory:(%d+)')) or 0
  room = false
  if most == 0 then
    call('HDEL', meta, 'room')
  else
    local free = most * 0.98 - RESERVE
    if memory:find('maxmemory_policy:noeviction', 1, true) then
      free = free - memory:match('used_memory:(%d+)') + weight * BYTES_PER_CHANGE
    else
      free = free - (memory:match('used_memory_startup:(%d+)') or 0)
    end
    room = math.floor(free / BYTES_PER_CHANGE)
    call('HSET', meta, 'room', room)
  end
  call('HSET', meta, 'room_until', now_ms + 100)
end
if backlog >= bound or (room and weight >= tonumber(room)) then
  return {'full'}
end

-- Lua does not roll back, so learn everything before the first write.
local count_keys, cached = {}, {}
for i = 1, size do
  count_keys[i] = KEYS[k + 3 * i - 1]
  cached[i] = call('ZMSCORE', KEYS[k + 3 * i - 2], ARGV[a + 2 * i - 1], '*')
end
local counts = call('MGET', unpack(count_keys))
local cold_items, cold_users, cold_pairs = {}, {}, {}
for i = 1, size do
  if counts[i] ~= '-' then
    local score, marker = cached[i][1], cached[i][2]
    if not counts[i] or counts[i] == '?' then
      cold_items[#cold_items + 1] = i - 1
    end
    if not marker then
      cold_users[#cold_users + 1] = i - 1
    elseif not score and marker:byte() == 45 then -- A leading minus: the set is partial.
      cold_pairs[#cold_pairs + 1] = i - 1
    end
  end
end
if cold_items[1] or cold_users[1] or cold_pairs[1] then
  return {'miss', mark, cold_items, cold_users, cold_pairs}
end

local stamp_number = math.max(now, (tonumber(last_stamp) or 0) + 1)
local stamp = string.format('%d', stamp_number)
local unlike_stamp, liked_at = '-' .. stamp, stamp:sub(1, -4)
last_seal = tonumber(last_seal) or 0

local reply, records, touched = {'ok'}, {}, {}
local liked_now, delta = {}, {} -- What earlier pairs of this call did, by pair and by item.
for i = 1, size do
  local item, user = ARGV[a + 2 * i - 1], ARGV[a + 2 * i]
  local score, marker = cached[i][1], cached[i][2]
  local outcome, count = 0, 0
  if counts[i] == '-' then
    outcome = 2
  elseif marker == '0' then
    outcome = 3
  else
    local pair, like = item .. ':' .. user, wanted:byte(i) == 49
    local liked = liked_now[pair]
    if liked == nil then
      liked = score and score:byte() ~= 45
    end
    if like ~= liked then
      outcome, liked_now[pair] = 1, like
      if not delta[item] then
        touched[#touched + 1] = i
      end
      delta[item] = (delta[item] or 0) + (like and 1 or -1)
      records[#records + 1] = like and stamp or unlike_stamp
      records[#records + 1] = pair

      local likes, state = KEYS[k + 3 * i - 2], like and liked_at or '-1'
      marker = tonumber(marker)
      if math.abs(marker) > math.max(last_seal, 1) then
        call('ZADD', likes, state, item)
      else -- The user's first change in this slice: the set turns dirty.
        call('ZADD', likes, state, item, marker > 0 and stamp or unlike_stamp, '*')
        call('PERSIST', likes)
        pinned = pinned + (room and call('ZCARD', likes) or 0)
      end
      call('ZADD', KEYS[k + 3 * i], state, user)
    end
    count = math.max(counts[i] + (delta[item] or 0), 0)
  end
  reply[2 * i], reply[2 * i + 1] = outcome, count
end

if records[1] then
  call('ZADD', open, unpack(records))
  local items, new_counts, new_net = {}, {}, {}
  for n, i in ipairs(touched) do
    items[n] = ARGV[a + 2 * i - 1]
  end
  local old_net = call('HMGET', net, unpack(items))
  for n, i in ipairs(touched) do
    local item = items[n]
    new_counts[2 * n - 1] = count_keys[i]
    new_counts[2 * n] = string.format('%d', math.max(counts[i] + delta[item], 0))
    new_net[2 * n - 1] = item
    new_net[2 * n] = string.format('%d', (old_net[n] or 0) + delta[item])
  end
  call('MSET', unpack(new_counts)) -- Which also takes their TTLs away.
  call('HSET', net, unpack(new_net))
  if not open_since then
    call('HSET', meta, 'open_since', stamp)
  end
end
-- A repeat writes the stamp too, so that a WAIT after it covers the change that it repeats.
call('HSET', meta, 'stamp', stamp, 'open_pinned', string.format('%d', pinned))
return reply
