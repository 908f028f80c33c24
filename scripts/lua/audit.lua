#!lua flags=no-writes
-- Read some items' live tallies beside their unsynced changes, to compare with the stored ones.
--
-- KEYS  meta, net changes; each item's count
-- ARGV  the cursor's slice id; each item
-- Reply per item: its live tally, or nil if none is cached, and its net change as a tally;
--       nil altogether while a slice is sealed or the shard is closed or out of step
local mark, slice, closed = unpack(redis.call('HMGET', KEYS[1], 'mark', 'sealed', 'closed'))
if mark ~= ARGV[1] or slice or closed then
  return false
end

local reply = {}
for i, live in ipairs(redis.call('MGET', unpack(KEYS, 3))) do
  local pending = redis.call('HMGET', KEYS[2], ARGV[i + 1], '=' .. ARGV[i + 1])
  reply[2 * i - 1] = live and live:find('^%d') and live or false
  reply[2 * i] = (pending[1] or '0') .. (pending[2] or '')
end
return reply
