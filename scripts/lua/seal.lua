#!lua flags=allow-oom
-- Compare the shard with MySQL's cursor and, if they agree and nothing is sealed, seal the open slice.
--
-- KEYS  meta, open slice, net changes, sealed slice, the two slices' reactions
-- ARGV  the database; the cursor's slice id; 1 if it is done; a random suffix for a new id; the
--       horizon: an open shard's slice is sealed only if it began by this stamp ('' for now)
-- Reply {phase, mark, horizon, closing id, floor, slice id, seal stamp, size, skew, records
--       released}, where the phase is
--       'mismatch', 'apply', 'release', 'reopen' (closed and drained) or 'idle'
local meta, open, net, sealed = unpack(KEYS)
local cursor, done = ARGV[2], ARGV[3] == '1'
local owner, mark, closed, floor, slice, sealed_at, stamp, open_since, skew, released =
  unpack(redis.call('HMGET', meta, 'owner', 'mark', 'closed', 'floor', 'sealed', 'sealed_at', 'stamp',
    'open_since', 'skew', 'released'))
if owner and owner ~= ARGV[1] then
  return redis.error_reply('OWNER ' .. owner)
end
stamp, skew = tonumber(stamp) or 0, tonumber(skew) or 0
local horizon = tonumber(ARGV[5]) or stamp

local function reply(phase)
  return {
    phase, mark or '', horizon, closed or '', tonumber(floor) or 0,
    slice or '', tonumber(sealed_at) or 0, redis.call('ZCARD', sealed), skew, tonumber(released) or 0,
  }
end

if not mark or not ((cursor == mark and done) or (cursor == slice and cursor ~= mark)) then
  return reply('mismatch')
end
if slice then
  return reply(cursor == slice and done and 'release' or 'apply')
end
if redis.call('EXISTS', open) == 0 then
  return reply(closed and 'reopen' or 'idle')
end
if not closed and (tonumber(open_since) or 0) > horizon then
  return reply('idle')
end

local time = redis.call('TIME')
sealed_at = math.max(time[1] * 1000000 + time[2] + skew, stamp + 1)
slice, released = string.format('%d-%s', sealed_at, ARGV[4]), 0
redis.call('RENAME', open, sealed)
redis.call('UNLINK', net, KEYS[6])
if redis.call('EXISTS', KEYS[5]) == 1 then
  redis.call('RENAME', KEYS[5], KEYS[6])
end
redis.call('HSET', meta, 'sealed_pinned', redis.call('HGET', meta, 'open_pinned') or 0)
redis.call('HDEL', meta, 'open_since', 'open_pinned', 'released')
redis.call('HSET', meta, 'sealed', slice, 'sealed_at', sealed_at, 'stamp', sealed_at,
  'sealed_since', open_since or sealed_at)
return reply('apply')
