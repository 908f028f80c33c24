#!lua
-- Cache what MySQL holds for one user, where it is still missing.
--
-- KEYS  meta, the user's likes
-- ARGV  the mark seen before MySQL was read; TTL in seconds; marker (1 complete, -1 partial,
--       0 no such user, '' to add only to a set that is there); fingerprint ('' for none); then
--       score, item for each known item
-- Reply 1, or 0 if the read may be stale
local NO_ROW = '-2'
local mark, closed = unpack(redis.call('HMGET', KEYS[1], 'mark', 'closed'))
if mark ~= ARGV[1] or closed then
  return 0
end

local marker = tonumber(redis.call('ZSCORE', KEYS[2], '*'))
if not marker and ARGV[3] ~= '' then
  redis.call('ZADD', KEYS[2], ARGV[3], '*', unpack(ARGV, 5))
  if ARGV[4] ~= '' then
    redis.call('ZADD', KEYS[2], ARGV[4], '@')
  end
  redis.call('EXPIRE', KEYS[2], ARGV[2])
elseif marker and marker < 0 and ARGV[5] then
  -- Anyone can read made-up ids. NO_ROW says only what MySQL can say again, so it can go.
  if redis.call('ZCOUNT', KEYS[2], NO_ROW, NO_ROW) > 2000 then
    redis.call('ZREMRANGEBYSCORE', KEYS[2], NO_ROW, NO_ROW)
  end
  redis.call('ZADD', KEYS[2], 'NX', unpack(ARGV, 5))
end
return 1
