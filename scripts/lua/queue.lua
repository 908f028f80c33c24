#!lua flags=allow-oom
-- Add refresh or import records to the open slice. A user's own change to a pair always wins.
--
-- KEYS  meta, open slice, its reactions
-- ARGV  the reactions that are not plain, by record, as '2=love 5=down'; then score, pair for each record
-- Reply 1, or 0 if the shard has no mark or is closed
local meta = KEYS[1]
local mark, closed, stamp, skew = unpack(redis.call(
  'HMGET', meta, 'mark', 'closed', 'stamp', 'skew'))
if not mark or closed then
  return 0
end

local time = redis.call('TIME')
stamp = math.max(time[1] * 1000000 + time[2] + (skew or 0), (tonumber(stamp) or 0) + 1)
local reactions = {}
for n, reaction in ARGV[1]:gmatch('(%d+)=(%S+)') do
  reactions[tonumber(n)] = reaction
end
if ARGV[1] == '' then
  redis.call('ZADD', KEYS[2], 'NX', unpack(ARGV, 2))
else
  for n = 1, (#ARGV - 1) / 2 do
    if redis.call('ZADD', KEYS[2], 'NX', ARGV[2 * n], ARGV[2 * n + 1]) == 1 and reactions[n] then
      redis.call('HSET', KEYS[3], ARGV[2 * n + 1], reactions[n])
    end
  end
end
redis.call('HSET', meta, 'stamp', stamp)
redis.call('HSETNX', meta, 'open_since', stamp)
return 1
