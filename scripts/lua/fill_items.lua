#!lua
-- Cache the stored counts of some items, where they are still missing.
--
-- KEYS  meta; each item's count
-- ARGV  the mark seen before MySQL was read; per item: its count or '-' (absent), TTL in seconds,
--       what its key held before MySQL was read
-- Reply 1, or 0 if the read may be stale
local mark, closed = unpack(redis.call('HMGET', KEYS[1], 'mark', 'closed'))
if mark ~= ARGV[1] or closed then
  return 0
end

for i = 2, #KEYS do
  local count, ttl, seen = unpack(ARGV, 3 * i - 4, 3 * i - 2)
  local cached = redis.call('GET', KEYS[i])
  -- '?' marks an item just created. If it appeared meanwhile, "absent" was read too early.
  if not cached or (cached == '?' and (count ~= '-' or seen == '?')) then
    redis.call('SET', KEYS[i], count, 'EX', ttl)
  end
end
return 1
