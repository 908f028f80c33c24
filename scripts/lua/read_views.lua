#!lua flags=no-writes
-- Give the views of some items.
--
-- KEYS  the views' state, open slice, sealed slice and stored counts
-- ARGV  the items
-- Reply {mark, views}  with nil for an item whose stored views are not cached
local views = redis.call('HMGET', KEYS[4], unpack(ARGV))
local open, sealed = redis.call('HMGET', KEYS[2], unpack(ARGV)), redis.call('HMGET', KEYS[3], unpack(ARGV))
for i = 1, #ARGV do
  views[i] = views[i] and views[i] + (open[i] or 0) + (sealed[i] or 0)
end
return {redis.call('HGET', KEYS[1], 'mark') or '', views}
