#!lua flags=allow-oom
-- An item has come to exist: drop a cached "absent", and keep out one that is on its way.
--
-- KEYS  the item's count, its recent changes
-- ARGV  TTL in seconds
-- Reply the age in ms of the oldest unsynced like under the item's id, or nil
if not (redis.call('GET', KEYS[1]) or ''):find('^%d') then
  redis.call('SET', KEYS[1], '?', 'EX', ARGV[1])
end
local oldest = redis.call('ZRANGE', KEYS[2], 0, '+inf', 'BYSCORE', 'LIMIT', 0, 1, 'WITHSCORES')[2]
local time = redis.call('TIME')
return oldest and math.abs(time[1] * 1000 + math.floor(time[2] / 1000) - oldest) or false
