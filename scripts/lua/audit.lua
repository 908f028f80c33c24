#!lua flags=no-writes
-- Work out what MySQL should hold for some items, going by their live counts.
--
-- KEYS  meta, net changes; each item's count
-- ARGV  the cursor's slice id; each item
-- Reply per item: its live count less the open slice's net change, or nil if none is cached;
--       nil altogether while a slice is sealed or the shard is closed or out of step
local mark, slice, closed = unpack(redis.call('HMGET', KEYS[1], 'mark', 'sealed', 'closed'))
if mark ~= ARGV[1] or slice or closed then
  return false
end

local counts = redis.call('MGET', unpack(KEYS, 3))
local pending = redis.call('HMGET', KEYS[2], unpack(ARGV, 2))
for i = 1, #counts do
  local live = tonumber(counts[i])
  counts[i] = live and live - (pending[i] or 0) or false
end
return counts
