#!lua flags=allow-oom
-- An item's details have changed. Unless its cached rule is right, have the next like load it.
-- This never sets a rule, so calls may come late and in any order.
--
-- KEYS  the item's count
-- ARGV  the item's rule; a new token; TTL in seconds of a key that only keeps a stale fill out
local cached, doubt = redis.call('GET', KEYS[1]) or '', ';?' .. ARGV[2] .. ';'
local tally, rule = cached:match('^(%d[^;]*)(.*)')
if tally and rule ~= ARGV[1] then
  redis.call('SET', KEYS[1], tally .. doubt, 'KEEPTTL')
elseif not tally and cached ~= '-' then
  redis.call('SET', KEYS[1], '?' .. doubt, 'EX', ARGV[3])
else -- So that a WAIT after this covers an earlier call that it repeats.
  redis.call('SET', KEYS[1], cached, 'KEEPTTL')
end
