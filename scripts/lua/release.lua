#!lua flags=allow-oom
-- Hand the next applied records of the sealed slice back to the cache. After the last, delete it.
--
-- KEYS  meta, open slice, net changes, sealed slice, its reactions; per item: its count, its recent
--       changes, and the user's likes for each pair
-- ARGV  the slice's id; how many records are released before this call, and after it; TTL of a
--       clean key; TTL of "absent"; the most likes a clean set may keep; per item: the item, its
--       stored tally with its rule, or '-'; its number of pairs, and per pair: the user, and the
--       stored state: NO_ROW, or the like's time in ms, followed by a space and its reaction's score
--       unless that is plain
--       A plain like that was stored as Redis has it need not be among the pairs. One state of
--       FORGET stands for all of a user's imported likes.
-- Reply 1, or 0 if that slice is no longer the sealed one, or its release has gone back
local NO_ROW, FORGET = '-2', '0'
local FIRST_STAMP = 1e15 -- A record with a smaller score is an import or a refresh.
local call, tonumber = redis.call, tonumber
local meta, open, net, sealed = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local slice, start, stop = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local ttl, absent_ttl, most = ARGV[4], ARGV[5], tonumber(ARGV[6])
local current, sealed_at, released, skew = unpack(call(
  'HMGET', meta, 'sealed', 'sealed_at', 'released', 'skew'))
released = tonumber(released) or 0
if current ~= slice or released < start then
  return 0
end
-- The mark moves first: a fill that read MySQL before this slice must fail from here on.
call('HSET', meta, 'mark', slice, 'marked_at', sealed_at)
sealed_at = tonumber(sealed_at)
local before_seal = string.format('(%d', (sealed_at - (skew or 0)) / 1000) -- As overlay_likes.lua.

local function decoded(json)
  return cjson.decode(json ~= '' and json or '{}')
end

-- Give a stored tally with the open slice's changes: `pending` people, and the reactions that came
-- and went since they were `first`.
local function plus(item, stored, pending, first, live)
  local people, json = stored:match('^(%d+)(.*)')
  if first then
    call('HSET', net, '=' .. item, json)
    local others = decoded(json)
    for sign, tally in pairs({[1] = live, [-1] = first}) do
      for name, count in pairs(decoded(tally)) do
        others[name] = (others[name] or 0) + sign * count
      end
    end
    for name, count in pairs(others) do
      others[name] = count > 0 and count or nil
    end
    json = next(others) and cjson.encode(others) or ''
  end
  return string.format('%d%s', math.max(people + pending, 0), json)
end

local function release_item(key, item, stored, pending, first)
  local live, held = (call('GET', key) or ''):match('^%d+([^;]*)(.*)')
  if not held then
    return
  end
  local tally, rule = stored:match('^([^;]*)(.*)')
  if rule ~= held then -- Either may be the older.
    rule = held:find('^;%?') and held or ';?' .. slice .. ';'
  end
  if stored == '-' then
    call('SET', key, '-', 'EX', absent_ttl)
  elseif pending then
    call('SET', key, plus(item, tally, pending, first, live) .. rule)
  else
    call('SET', key, tally .. rule, 'EX', rule:find(',%a,') and absent_ttl or ttl)
  end
end

local function release_user(likes, item, state)
  local cached = call('ZMSCORE', likes, item, '*', '=' .. item, '!')
  local marker = tonumber(cached[2]) or 0
  if marker == 0 then
    return
  end
  local stored, reaction = (state or ''):match('^(%S+) ?(.*)')
  if stored and reaction ~= (cached[3] or '') then
    if reaction == '' then
      call('ZREM', likes, '=' .. item)
    else
      call('ZADD', likes, reaction, '=' .. item)
    end
  end
  if stored == NO_ROW and marker > 0 then
    call('ZREM', likes, item) -- A complete set needs no "not liked".
  elseif stored and stored ~= cached[1] then
    call('ZADD', likes, stored, item)
  end
  if math.abs(marker) <= sealed_at then
    if cached[4] or call('ZCARD', likes) > most and call('ZCOUNT', likes, -1, '+inf') > most + 1 then
      call('UNLINK', likes)
    else
      call('EXPIRE', likes, ttl, 'NX')
    end
  end
end

-- A set with changes in the open slice must stay. It turns partial, so that it claims only what it
-- holds, and gets the member '!', so that it goes once it is clean.
local function forget_user(likes)
  local marker = math.abs(tonumber(call('ZSCORE', likes, '*')) or 0)
  if marker > sealed_at then
    call('ZREMRANGEBYSCORE', likes, NO_ROW, NO_ROW)
    call('ZADD', likes, string.format('%d', -marker), '*', '-3', '!')
  elseif marker > 0 then
    call('UNLINK', likes)
  end
end

local k, a = 5, 6
while a < #ARGV do
  local item, size, recent = ARGV[a + 1], tonumber(ARGV[a + 3]), KEYS[k + 2]
  local pending, first = unpack(call('HMGET', net, item, '=' .. item))
  release_item(KEYS[k + 1], item, ARGV[a + 2], pending, first)
  k, a = k + 2, a + 3

  local members, settled = {}, {}
  for i = 1, size do
    members[i] = item .. ':' .. ARGV[a + 2 * i - 1]
  end
  local later = size > 0 and call('ZMSCORE', open, unpack(members))
  for i = 1, size do
    local user, state = ARGV[a + 2 * i - 1], ARGV[a + 2 * i]
    local changed_again = later[i] and math.abs(later[i]) >= FIRST_STAMP
    if state == FORGET then
      forget_user(KEYS[k + i])
    else
      release_user(KEYS[k + i], item, not changed_again and state)
    end
    if pending and not changed_again then
      settled[#settled + 1], settled[#settled + 2] = user, '=' .. user
    end
  end
  k, a = k + size, a + 2 * size

  if not pending then
    call('UNLINK', recent)
  else -- A like of the seal's own millisecond stays until the item's next release.
    call('ZREMRANGEBYSCORE', recent, '0', before_seal)
    if settled[1] then
      call('ZREM', recent, unpack(settled))
    end
  end
end

if stop < call('ZCARD', sealed) then
  call('HSET', meta, 'released', math.max(stop, released))
else
  call('UNLINK', sealed, KEYS[5])
  call('HDEL', meta, 'sealed', 'sealed_since', 'sealed_pinned')
end
return 1
