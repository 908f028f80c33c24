#!lua flags=allow-oom
-- Hand some applied records of the sealed slice back to the cache, and delete them.
--
-- KEYS  meta, open slice, net changes, sealed slice; per item: its count, its recent changes, and
--       the user's likes for each record that has a state
-- ARGV  the slice's id; TTL of a clean key; TTL of "absent"; the most members a clean set may keep;
--       per item: the item, its stored count or '-', its number of records, and per record: the
--       user, and a state: the stored time of the like in ms, -1, or '' to leave their likes alone
-- Reply 1, or 0 if that slice is no longer the sealed one
local call, tonumber = redis.call, tonumber
local meta, open, net, sealed = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local slice, ttl, absent_ttl, largest = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local current, sealed_at = unpack(call('HMGET', meta, 'sealed', 'sealed_at'))
if current ~= slice then
  return 0
end
-- The mark moves first: a fill that read MySQL before this slice must fail from here on.
call('HSET', meta, 'mark', slice, 'marked_at', sealed_at)
sealed_at = tonumber(sealed_at)

local function release_item(key, item, stored)
  if not tonumber(call('GET', key)) then
    return
  end
  local pending = call('HGET', net, item)
  if stored == '-' then
    call('SET', key, '-', 'EX', absent_ttl)
  elseif pending then
    call('SET', key, math.max(stored + pending, 0))
  else
    call('SET', key, stored, 'EX', ttl)
  end
end

local function release_user(likes, item, stored)
  local cached = call('ZMSCORE', likes, item, '*')
  local marker = tonumber(cached[2]) or 0
  if marker == 0 then
    return
  end
  if stored == '-1' and marker > 0 then
    call('ZREM', likes, item) -- A complete set needs no "not liked".
  elseif stored and stored ~= cached[1] then
    call('ZADD', likes, stored, item)
  end
  if math.abs(marker) <= sealed_at then
    if call('ZCARD', likes) > largest then
      call('UNLINK', likes)
    else
      call('EXPIRE', likes, ttl, 'NX')
    end
  end
end

local k, a = 4, 4
while a < #ARGV do
  local item, size, recent = ARGV[a + 1], tonumber(ARGV[a + 3]), KEYS[k + 2]
  release_item(KEYS[k + 1], item, ARGV[a + 2])
  k, a = k + 2, a + 3

  local members, settled = {}, {}
  for i = 1, size do
    members[i] = item .. ':' .. ARGV[a + 2 * i - 1]
  end
  local changed_again = call('ZMSCORE', open, unpack(members))
  for i = 1, size do
    if not changed_again[i] then
      settled[#settled + 1] = ARGV[a + 2 * i - 1]
    end
    if ARGV[a + 2 * i] ~= '' then
      k = k + 1
      release_user(KEYS[k], item, not changed_again[i] and ARGV[a + 2 * i])
    end
  end
  if settled[1] then
    call('ZREM', recent, unpack(settled))
  end
  call('ZREM', sealed, unpack(members))
  if item == '' and settled[1] then -- Dead letters with no colon in them must go too.
    call('ZREM', sealed, unpack(settled))
  end
  a = a + 2 * size
end

if call('EXISTS', sealed) == 0 then
  call('HDEL', meta, 'sealed', 'sealed_since', 'sealed_pinned')
end
return 1
