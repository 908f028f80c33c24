#!lua flags=no-writes
-- Take some reads. Each shows its tickets, and gets the cached counts of some items of one shard
-- and one user's state for each.
--
-- KEYS  meta; per read: its tickets, each item's count, and the user's likes if there is a user
-- ARGV  the database; per read: tickets, items, members, user ('' for none), fingerprint, and
--       if there is a user, each member of their set to read and then '*' and '@'
-- Reply {'ok', mark, counts, scores, ...}  per read. The scores end with the set's marker and
--                                          fingerprint. Both are nil if a ticket does not stand
--       {'new'}, {'closed'}                the shard has no mark, or is closed
local call = redis.call
local owner, mark, closed = unpack(call('HMGET', KEYS[1], 'owner', 'mark', 'closed'))
if owner and owner ~= ARGV[1] then
  return redis.error_reply('OWNER ' .. owner)
elseif not mark then
  return {'new'}
elseif closed then
  return {'closed'}
end

local reply, k, a = {'ok', mark}, 1, 1
while a < #ARGV do
  local tickets, items = tonumber(ARGV[a + 1]), tonumber(ARGV[a + 2])
  local members, user = ARGV[a + 3] + 2, ARGV[a + 4]
  local stands = true
  for n = 1, tickets do
    local ticket = call('GET', KEYS[k + n])
    stands = stands and (ticket == 'service' or ticket == user .. ':' .. ARGV[a + 5])
  end
  k, a = k + tickets, a + 5
  reply[#reply + 1] = stands and (items > 0 and call('MGET', unpack(KEYS, k + 1, k + items)) or {})
  k = k + items
  if user == '' then
    reply[#reply + 1] = false
  else
    reply[#reply + 1] = stands and call('ZMSCORE', KEYS[k + 1], unpack(ARGV, a + 1, a + members))
    k, a = k + 1, a + members
  end
end
return reply
