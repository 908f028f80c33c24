#!lua flags=no-writes
-- Read the newest likes of a sorted set that may not be in MySQL yet. Ties are never cut, because
-- the caller orders them.
--
-- KEYS  meta; an item's recent changes, or a user's likes
-- ARGV  the latest time to give, in ms; how many earlier likes to give, if there are that many
-- Reply {mark, {member, time, ...}}, or nil if the shard has no mark or is closed
local mark, closed, marked_at, skew = unpack(redis.call(
  'HMGET', KEYS[1], 'mark', 'closed', 'marked_at', 'skew'))
if not mark or closed then
  return false
end

-- Scores under 2 are unlikes and markers.
local latest, earliest = ARGV[1], marked_at and math.floor((marked_at - (skew or 0)) / 1000) or 2
local last = redis.call('ZRANGE', KEYS[2], '(' .. latest, earliest, 'BYSCORE', 'REV',
  'LIMIT', ARGV[2] - 1, 1, 'WITHSCORES')
return {mark, redis.call('ZRANGE', KEYS[2], last[2] or earliest, latest, 'BYSCORE', 'WITHSCORES')}
