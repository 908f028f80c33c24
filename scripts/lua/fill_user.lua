#!lua
-- Cache what MySQL holds for one user, where it is still missing.
--
-- KEYS  meta, the user's likes
-- ARGV  the mark seen before MySQL was read; TTL in seconds; marker (1 complete, -1 partial,
--       0 no such user, '' to add only to a set that is there); fingerprint ('' for none); then
--       score, member for each known item and each reaction that is not plain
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
  local members = {}
  for n = 5, #ARGV, 2 do
    local item = ARGV[n + 1]:match('^=(.*)') -- A state that is there already has its own reaction.
    if not (item and redis.call('ZSCORE', KEYS[2], item)) then
      members[#members + 1], members[#members + 2] = ARGV[n], ARGV[n + 1]
    end
  end
  redis.call('ZADD', KEYS[2], 'NX', unpack(members))
end
return 1
