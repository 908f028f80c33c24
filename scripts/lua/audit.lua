#!lua flags=no-writes
-- Work out what the database should hold for some items, going by their live tallies.
--
-- KEYS  meta, net changes; each item's count
-- ARGV  the cursor's slice id; each item
-- Reply per item: its live tally without the open slice's changes, or nil if none is cached;
--       nil altogether while a slice is sealed or the shard is closed or out of step
local mark, slice, closed = unpack(redis.call('HMGET', KEYS[1], 'mark', 'sealed', 'closed'))
if mark ~= ARGV[1] or slice or closed then
  return false
end

local reply = {}
for i, live in ipairs(redis.call('MGET', unpack(KEYS, 3))) do
  local pending, first = unpack(redis.call('HMGET', KEYS[2], ARGV[i + 1], '=' .. ARGV[i + 1]))
  local people, others = (live or ''):match('^(%d+)([^;]*)')
  reply[i] = people and string.format('%d%s', people - (pending or 0), first or others) or false
end
return reply
