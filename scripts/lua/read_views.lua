#!lua flags=no-writes
-- Give the views of some items.
--
-- KEYS  the views' state, open slice, sealed slice and stored counts
-- ARGV  the items
-- Reply {mark, views}  with nil for an item whose stored views are not cached
local views = redis.call('HMGET', KEYS[4], unpack(ARGV))
for i = 1, #ARGV do
  views[i] = views[i] and views[i] + 0
end
for slice = 2, 3 do
  if redis.call('EXISTS', KEYS[slice]) == 1 then
    for i, more in ipairs(redis.call('HMGET', KEYS[slice], unpack(ARGV))) do
      if more and views[i] then
        views[i] = views[i] + more
      end
    end
  end
end
return {redis.call('HGET', KEYS[1], 'mark') or '', views}
