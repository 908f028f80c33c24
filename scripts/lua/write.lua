#!lua
-- Pass the gate, then set the state of some (user, item) pairs, in order.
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
local call, tonumber, byte, format = redis.call, tonumber, string.byte, string.format
local MINUS, ONE = 45, 49
local time = call('TIME')
local now = time[1] * 1000000 + time[2]
local now_ms = math.floor(now / 1000)
local now_text = format('%d', now_ms)

local k, a = tonumber(ARGV[1]), 2
if k == 1 and call('GET', KEYS[1]) ~= '1' then
  return {'ticket'}
end

-- A limit is a log of the times of admitted requests, oldest first. It is neither saved nor
-- replicated, so a flood of refused requests costs no disk.
redis.set_repl(redis.REPL_NONE)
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
redis.set_repl(redis.REPL_ALL)

if k == #KEYS then
  return {'ok'}
end

local meta, open, net, sealed = KEYS[k + 1], KEYS[k + 2], KEYS[k + 3], KEYS[k + 4]
local bound, wanted = tonumber(ARGV[a + 1]), ARGV[a + 2]
k, a = k + 4, a + 2
local size = #wanted

local mark, closed_at, last_stamp, last_seal, open_since, room, room_until, weighing = unpack(call(
  'HMGET', meta, 'mark', 'closed_at', 'stamp', 'sealed_at', 'open_since', 'room', 'room_until',
  'weighing'))
if not mark then
  return {'new'}
elseif closed_at then
  return {'closed', math.abs(now_ms - closed_at)}
end

-- `room` counts down the changes that the backlog may still take, and is measured ten times a
-- second. The backlog must stop short of maxmemory, or a broker in this Redis could not carry the
-- message that drains it. A change also pins its user's set: ten members weigh as much as it does.
room = tonumber(room) or 0
if room <= 0 or now_ms >= tonumber(room_until) then
  local BYTES_PER_CHANGE, RESERVE = 2000, 1000000
  local backlog = call('ZCARD', open) + call('ZCARD', sealed)
  local memory = call('INFO', 'memory')
  local most = tonumber(memory:match('\nmaxmemory:(%d+)')) or 0
  room, weighing = bound - backlog, most > 0 and '1' or '0'
  if most > 0 then
    local used = memory:match('used_memory:(%d+)')
    if not memory:find('maxmemory_policy:noeviction', 1, true) then -- Clean keys are room too.
      local pinned = call('HMGET', meta, 'open_pinned', 'sealed_pinned')
      local weight = backlog + ((pinned[1] or 0) + (pinned[2] or 0)) / 10
      used = (memory:match('used_memory_startup:(%d+)') or 0) + weight * BYTES_PER_CHANGE
    end
    room = math.min(room, math.floor((most * 0.98 - RESERVE - used) / BYTES_PER_CHANGE))
  end
  if room <= 0 then
    return {'full'}
  end
  call('HSET', meta, 'room', room, 'room_until', now_ms + 100, 'weighing', weighing)
end

-- Lua does not roll back, so learn everything before the first write.
local count_keys, cached, miss = {}, {}, nil
for i = 1, size do
  count_keys[i] = KEYS[k + 3 * i - 1]
  cached[i] = call('ZMSCORE', KEYS[k + 3 * i - 2], ARGV[a + 2 * i - 1], '*')
end
local counts = call('MGET', unpack(count_keys))
for i = 1, size do
  local count, score, marker = counts[i], cached[i][1], cached[i][2]
  local cold_item = not count or count == '?'
  local cold_pair = not marker or (not score and byte(marker) == MINUS) -- Minus: a partial set.
  if count ~= '-' and (cold_item or cold_pair) then
    miss = miss or {'miss', mark, {}, {}, {}}
    if cold_item then
      table.insert(miss[3], i - 1)
    end
    if cold_pair then
      table.insert(miss[marker and 5 or 4], i - 1)
    end
  end
end
if miss then
  return miss
end

local stamp = format('%d', math.max(now, (tonumber(last_stamp) or 0) + 1))
local unlike_stamp, liked_at = '-' .. stamp, stamp:sub(1, -4)
last_seal = tonumber(last_seal) or 1

local reply, records, totals, changes, pinned = {'ok'}, {}, {}, 0, 0
local latest = {} -- What earlier pairs of this call left: states, counts and dirty sets.
for i = 1, size do
  local item, user = ARGV[a + 2 * i - 1], ARGV[a + 2 * i]
  local score, marker = cached[i][1], cached[i][2]
  local outcome, count = 0, 0
  if counts[i] == '-' then
    outcome = 2
  elseif marker == '0' then
    outcome = 3
  else
    local pair, like = item .. ':' .. user, byte(wanted, i) == ONE
    score, count = latest[pair] or score, latest[item] or tonumber(counts[i])
    if like ~= (score and byte(score) ~= MINUS) then
      local likes, state = KEYS[k + 3 * i - 2], like and liked_at or '-1'
      outcome, changes = 1, changes + 1
      count = like and count + 1 or math.max(count - 1, 0)
      latest[pair], latest[item] = state, count
      records[2 * changes - 1], records[2 * changes] = like and stamp or unlike_stamp, pair

      marker = tonumber(marker)
      if latest[likes] or marker > last_seal or -marker > last_seal then
        call('ZADD', likes, state, item)
      else -- The user's first change in this slice: the set turns dirty.
        call('ZADD', likes, state, item, marker > 0 and stamp or unlike_stamp, '*')
        call('PERSIST', likes)
        latest[likes] = true
        pinned = pinned + (weighing == '1' and call('ZCARD', likes) or 0)
      end
      call('ZADD', KEYS[k + 3 * i], state, user)
      totals[2 * changes - 1], totals[2 * changes] = count_keys[i], format('%d', count)
      call('HINCRBY', net, item, like and '1' or '-1')
    end
  end
  reply[2 * i], reply[2 * i + 1] = outcome, count
end

if changes > 0 then
  call('ZADD', open, unpack(records))
  call('MSET', unpack(totals)) -- Which also takes their TTLs away.
  if not open_since then
    call('HSET', meta, 'open_since', stamp)
  end
  if pinned > 0 then
    call('HINCRBY', meta, 'open_pinned', pinned)
  end
end
-- A repeat writes the stamp too, so that a WAIT after it covers the change that it repeats.
call('HSET', meta, 'stamp', stamp, 'room', format('%d', room - changes - pinned / 10))
return reply
