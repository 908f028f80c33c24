#!lua flags=no-writes
-- Read what a sorted set says about some stored likes.
--
-- KEYS  meta; an item's recent changes, or a user's likes
-- ARGV  the mark seen before MySQL was read; each member, if any
-- Reply per member: its score or nil; nil altogether if the mark has moved or the shard is closed
local mark, closed = unpack(redis.call('HMGET', KEYS[1], 'mark', 'closed'))
if mark ~= ARGV[1] or closed then
  return false
end
return ARGV[2] and redis.call('ZMSCORE', KEYS[2], unpack(ARGV, 2)) or {}
