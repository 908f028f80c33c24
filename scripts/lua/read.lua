#!lua flags=no-writes
-- Read the cached counts of some items of one shard, and one user's state for each.
--
-- KEYS  the ticket, if ARGV[1] is 1; meta; each item's count; the user's likes, if there is a user
-- ARGV  tickets (0 or 1); then, if there is a user, each item
-- Reply {'ok', mark, counts}            with no user
--       {'ok', mark, counts, scores}    the user's score for each item, then the set's marker
--       {'ticket'}                      the ticket must be checked in MySQL
--       {'new'}, {'closed'}             the shard has no mark, or is closed
local k = tonumber(ARGV[1])
if k == 1 and redis.call('GET', KEYS[1]) ~= '1' then
  return {'ticket'}
end

local mark, closed = unpack(redis.call('HMGET', KEYS[k + 1], 'mark', 'closed'))
if not mark then
  return {'new'}
elseif closed then
  return {'closed'}
end

if #ARGV == 1 then
  return {'ok', mark, redis.call('MGET', unpack(KEYS, k + 2))}
end
local members = {unpack(ARGV, 2)}
members[#members + 1] = '*'
return {
  'ok',
  mark,
  redis.call('MGET', unpack(KEYS, k + 2, #KEYS - 1)),
  redis.call('ZMSCORE', KEYS[#KEYS], unpack(members)),
}
