#!lua
-- Take some operations in order. Each shows its tickets, counts against its limits, and then sets
-- one user's state for one item. One that is refused holds up no other.
--
-- KEYS  meta, open slice, net changes, sealed slice, the open slice's reactions; each item's
--       count; every ticket; then per operation: each limit's log, the user's likes, the item's
--       recent changes
-- ARGV  the database; the mode; the most records that the backlog may have, and the most weight
--       ('' for any); the number of tickets; a byte per operation: tickets + 4 * limits + 16 for a
--       like + 32 for a reaction that is not plain + 64 for a type with a policy; then per operation:
--       user, fingerprint, item, any such reaction, any policy with the user as an owner ('=' for
--       their key), and per limit: requests, window in ms
-- Modes 'each'; 'whole': write nothing unless Redis knows enough for all; 'admit': only
--       tickets and limits, with no keys of users or items
-- Reply {'ok', mark, code, number, ...}  per operation, with the codes below
--       {'new'}, {'closed', ms}          the shard has no mark, or was closed ms ago
--       {'full'}                         the backlog is at its bound
--       {'clock'}                        the clock has gone back: run tick.lua first
local REPEATED, CHANGED = 0, 1 -- The number is the item's count, or its tally as text.
local NO_ITEM, NO_USER, NO_TICKET = 2, 3, 4
local MISS, COLD_ITEM, COLD_USER, COLD_PAIR = 5, 1, 2, 4 -- The number is the sum of what is cold.
local CLOSED, OWN_ITEM = 6, 7
-- Code -n: the operation's nth limit refuses, and has room again in that number of ms.

local call, tonumber, unpack, floor = redis.call, tonumber, unpack, math.floor
local byte, find, format, match, sub = string.byte, string.find, string.format, string.match, string.sub
local KEYS, ARGV = KEYS, ARGV
local LIKE, WITH_REACTION, WITH_POLICY = 16, 32, 64 -- In an operation's byte, its shape.
local MINUS, RULE_EDGE, HALF, SLACK = 45, 59, 2 ^ 26, 1000000
local meta, open, net, sealed, chosen = unpack(KEYS, 1, 5)
local database, mode, shapes = ARGV[1], ARGV[2], ARGV[6]
local size, writing = #shapes, mode ~= 'admit'
local time = call('TIME')
local now = time[1] * 1000000 + time[2]
local now_ms = floor(now / 1000)
local now_text = format('%d', now_ms)

local owner, mark, closed_at, last_stamp, skew, last_seal, open_since, importing_until, open_pinned,
  sealed_pinned = unpack(call('HMGET', meta, 'owner', 'mark', 'closed_at', 'stamp', 'skew',
    'sealed_at', 'open_since', 'importing_until', 'open_pinned', 'sealed_pinned'))
last_stamp, skew, last_seal = tonumber(last_stamp) or 0, tonumber(skew) or 0, tonumber(last_seal) or 1
local capacity = tonumber(ARGV[4])
if owner and owner ~= database then
  return redis.error_reply('OWNER ' .. owner)
elseif writing then
  local backlog = call('ZCARD', open) + call('ZCARD', sealed)
  local weight = backlog + ((open_pinned or 0) + (sealed_pinned or 0)) / 10
  if not mark then
    return {'new'}
  elseif closed_at then
    return {'closed', math.abs(now_ms - closed_at)}
  elseif now + skew < last_stamp - SLACK then
    return {'clock'}
  elseif backlog >= tonumber(ARGV[3]) or (capacity and weight >= capacity) then
    return {'full'}
  end
end

-- A limit is a log of the times of admitted requests, oldest first. Times that lie ahead, as after
-- the clock went back, have left the window too. Gives the ms to wait, if the limit refuses.
local function wait_for(log, requests, window)
  local horizon, length = now_ms - window, call('RPUSH', log, now_text)
  if length > requests then
    local blocking = tonumber(call('LINDEX', log, length - requests - 1))
    if blocking > horizon and blocking <= now_ms then
      call('RPOP', log)
      return blocking - horizon
    end
  end
  if length % 16 == 0 then
    local sixteenth = tonumber(call('LINDEX', log, '15'))
    if sixteenth <= horizon or sixteenth > now_ms then
      call('LTRIM', log, '16', '-1')
    end
  end
  call('PEXPIRE', log, window)
end

-- Two fingerprints are one person's if either half agrees.
local function differ(one, other)
  return one and other ~= '' and one ~= other
    and one % HALF ~= other % HALF and floor(one / HALF) ~= floor(other / HALF)
end

-- Judge by the rule that follows an item's tally. Gives the code that refuses, or MISS to load it.
local function ruling(cached, policy, actor, like)
  local made_under, state, its_owner = cached:match(';(%a*),(%a?),(.*);$')
  if made_under ~= (policy or '') then
    return MISS
  end
  return like and (state == 'u' and NO_ITEM or state == 'c' and CLOSED
    or its_owner ~= '' and its_owner == actor and OWN_ITEM)
end

-- Lua does not roll back, so learn everything before the first write. Limits are neither saved
-- nor replicated, so a flood of refused requests costs no disk.
local t = writing and size or 0
local k, a = 5 + t + ARGV[5], 6 -- The last ticket, key and argument that were read.
local strings = k > 5 and call('MGET', unpack(KEYS, 6, k))
local reply, ready, missed = {'ok', mark or ''}, {}, false
redis.set_repl(redis.REPL_NONE)
for i = 1, size do
  local shape, user, fingerprint, item = byte(shapes, i), ARGV[a + 1], ARGV[a + 2], ARGV[a + 3]
  local code, number, policy, actor = nil, 0, shape >= WITH_POLICY, nil
  shape = shape % WITH_POLICY
  local reaction = shape >= WITH_REACTION and ARGV[a + 4]
  a = a + (reaction and 4 or 3)
  if policy then
    policy, actor, a = ARGV[a + 1], ARGV[a + 2] == '=' and user or ARGV[a + 2], a + 2
  end
  for _ = 1, shape % 4 do
    t = t + 1
    if strings[t] ~= 'service' and strings[t] ~= user .. ':' .. fingerprint then
      code = NO_TICKET
    end
  end
  for limit = 1, floor(shape / 4) % 4 do
    local wait = not code and wait_for(KEYS[k + 1], tonumber(ARGV[a + 1]), ARGV[a + 2])
    if wait then
      code, number = -limit, wait
    end
    k, a = k + 1, a + 2
  end
  if writing then
    local count, likes, recent = strings[i], KEYS[k + 1], KEYS[k + 2]
    k = k + 2
    code = code or (count == '-' and NO_ITEM)
    if not code and count and (policy or byte(count, -1) == RULE_EDGE) then
      code = ruling(count, policy, actor, shape >= LIKE)
      if code == MISS then
        code, count = nil, nil
      end
    end
    if not code then
      local score, marker, holder = unpack(call('ZMSCORE', likes, item, '*', '@'))
      number = (not count or count == '?') and COLD_ITEM or 0
      if not marker then
        number = number + COLD_USER
      elseif not score and byte(marker) == MINUS then -- A partial set.
        number = number + COLD_PAIR
      end
      if marker == '0' or differ(holder, fingerprint) then
        code = NO_USER
      elseif number > 0 then
        code, missed = MISS, true
      else
        local liked = score and byte(score) ~= MINUS
        code, ready[#ready + 1] = MISS, { -- Unless the second half writes it.
          i, shape >= LIKE, item, user, likes, recent, liked, marker, reaction,
          liked and call('ZSCORE', likes, '=' .. item),
        }
      end
    end
  end
  reply[2 * i + 1], reply[2 * i + 2] = code or REPEATED, number
end
redis.set_repl(redis.REPL_ALL)
if not ready[1] or (missed and mode == 'whole') then
  return reply
end

-- The second half writes the operations that are ready.
local next_stamp = math.max(now + skew, last_stamp + 1)
local stamp, liked_at = format('%d', next_stamp), format('%d', floor((next_stamp - skew) / 1000))
local unlike_stamp = '-' .. stamp
-- During an import, an unlike is recorded even if there is no like yet for it to take back.
local importing = (tonumber(importing_until) or 0) > now_ms
local records, totals, recorded, pinned = {}, {}, 0, 0
-- What earlier operations of this call left: by pair, by item's entry, and by user's set.
local states, holds, entries, dirty = {}, {}, {}, {}
local choices, scores = {}, {} -- The reactions that are not plain: by record, and by name.
local noting = call('EXISTS', chosen) == 1

-- A sorted set holds only numbers, so a reaction is a hash of its name, below any like's state.
local function score_of(reaction)
  scores[reaction] = scores[reaction]
    or format('%d', -2 - tonumber(redis.sha1hex(reaction):sub(1, 12), 16))
  return scores[reaction]
end

-- Add 1 or -1 to a name in an item's reactions, which are '' or like '{"love":3,"down":1}'.
-- Decoding and encoding them would cost as much as the rest of the write.
local function counted(others, name, step)
  local field = '"' .. name .. '":'
  local first, last = find(others, field, 1, true)
  if not first then
    return (others == '' and '{' or sub(others, 1, -2) .. ',') .. field .. '1}'
  end
  local people, rest = match(others, '^(%d+)(.*)', last + 1)
  if people + step > 0 then
    return format('%s%d%s', sub(others, 1, last), people + step, rest)
  elseif rest ~= '}' then
    return sub(others, 1, first - 1) .. sub(rest, 2)
  end
  return first > 2 and sub(others, 1, first - 2) .. '}' or ''
end

-- Count a user out of the reaction whose score they `held`, and into the one named `after`. Either
-- may be none, which also stands for the plain one.
local function reacted(others, held, after)
  if held then
    for name in others:gmatch('"(.-)":') do
      if score_of(name) == held then
        others = counted(others, name, -1)
        break
      end
    end
  end
  return after and counted(others, after, 1) or others
end

-- Put a member in a set of likes, with its reaction beside it.
local function put(set, state, member, held, wanted)
  if wanted then
    return call('ZADD', set, state, member, wanted, '=' .. member)
  elseif held then
    call('ZREM', set, '=' .. member)
  end
  call('ZADD', set, state, member)
end

for n = 1, #ready do
  local i, like, item, user, likes, recent, liked, marker, reaction, held = unpack(ready[n], 1, 10)
  local pair, wanted, step = item .. ':' .. user, reaction and score_of(reaction), '0'
  local count, others, rule = tonumber(entries[item] or strings[i]), '', ''
  if not count then
    count, others, rule = match(entries[item] or strings[i], '^(%d+)([^;]*)(.*)')
    count = tonumber(count)
  end
  if states[pair] ~= nil then
    liked, held = states[pair], holds[pair]
  end
  if like ~= liked then
    count, step = like and count + 1 or math.max(count - 1, 0), like and '1' or '-1'
  end
  if wanted ~= held then -- The net changes keep the reactions as they were before the slice's.
    call('HSETNX', net, '=' .. item, others)
    others, noting = reacted(others, held, reaction), noting or reaction
  end
  local changed, tally = like ~= liked or wanted ~= held, format('%d', count) .. others
  if changed or (importing and not like) then
    local state = like and liked_at or '-1'
    states[pair], holds[pair], entries[item], recorded = like, wanted, tally .. rule, recorded + 2
    records[recorded - 1], records[recorded] = like and stamp or unlike_stamp, pair
    totals[recorded - 1], totals[recorded] = KEYS[5 + i], entries[item]
    if noting then
      choices[#choices + 1] = pair
      choices[#choices + 1] = reaction or ''
    end

    marker = tonumber(marker)
    put(likes, state, item, held, wanted)
    if not (marker > last_seal or -marker > last_seal or dirty[likes]) then
      call('ZADD', likes, marker > 0 and stamp or unlike_stamp, '*') -- The set turns dirty.
      call('PERSIST', likes)
      dirty[likes] = true
      pinned = pinned + (capacity and call('ZCARD', likes) or 0)
    end
    put(recent, state, user, held, wanted)
    call('HINCRBY', net, item, step)
  end
  reply[2 * i + 1] = changed and CHANGED or REPEATED
  reply[2 * i + 2] = others == '' and count or tally
  if rule ~= '' and find(rule, ',u,', 1, true) then -- An unlike takes effect, and answers as a like would.
    reply[2 * i + 1] = NO_ITEM
  end
end

if recorded > 0 then
  call('ZADD', open, unpack(records))
  call('MSET', unpack(totals)) -- Which also takes their TTLs away.
  if choices[1] then
    call('HSET', chosen, unpack(choices))
  end
  if not open_since then
    call('HSET', meta, 'open_since', stamp)
  end
  if pinned > 0 then
    call('HINCRBY', meta, 'open_pinned', pinned)
  end
end
-- A repeat writes the stamp too, so that a WAIT after it covers the change that it repeats.
call('HSET', meta, 'stamp', stamp)
return reply
