#!lua
-- Cache the stored counts of some items, with their rules, where either is still missing.
--
-- KEYS  meta; the tally of unknown ids; each item's count
-- ARGV  the mark seen before MySQL was read; the TTL of an unknown id's key, in seconds; the most
--       of those that may be added in that time ('' for any number); per item: its count or '-'
--       (absent), its rule, its TTL ('' if the id is unknown), what its key held before MySQL was read
-- Reply 1, or 0 if the read may be stale
local mark, closed = unpack(redis.call('HMGET', KEYS[1], 'mark', 'closed'))
if mark ~= ARGV[1] or closed then
  return 0
end

local short_ttl, most = ARGV[2], tonumber(ARGV[3])
local room, added = most and most - (redis.call('GET', KEYS[2]) or 0) or #KEYS, 0
for i = 3, #KEYS do
  local count, rule, ttl, seen = unpack(ARGV, 4 * i - 8, 4 * i - 5)
  local cached, entry = redis.call('GET', KEYS[i]), count == '-' and count or count .. rule
  local tally, held = (cached or ''):match('^(%d[^;]*)(.*)')
  if not cached and ttl == '' then
    if added < room then
      added = added + 1
      redis.call('SET', KEYS[i], entry, 'EX', short_ttl)
    end
  elseif tally then -- A rule that was doubted again meanwhile may have been read too early.
    if held == seen:match('^%d[^;]*(.*)') then
      redis.call('SET', KEYS[i], tally .. rule, 'KEEPTTL')
      redis.call('EXPIRE', KEYS[i], ttl == '' and short_ttl or ttl, 'XX')
    end
  -- '?' marks an item just created. If it appeared meanwhile, "absent" was read too early.
  elseif not cached or cached == seen or (cached == '?' and count ~= '-') then
    redis.call('SET', KEYS[i], entry, 'EX', ttl == '' and short_ttl or ttl)
  end
end
if most and added > 0 then
  redis.call('INCRBY', KEYS[2], added)
  redis.call('EXPIRE', KEYS[2], short_ttl, 'NX')
end
return 1
