#!lua flags=allow-oom
-- Keep a shard's stamps running when the server's clock goes back, and measure its backlog.
--
-- A stamp is the clock in microseconds plus a skew. Stamps never go back, so when the clock does,
-- the skew grows. `steps` has each such stamp and its new skew, from which changes get their dates.
--
-- KEYS  meta, open slice, sealed slice
-- Reply {records, age of the oldest in microseconds, mark, 1 if closed, members of dirty sets}
local SLACK, DIGITS_KEPT = 500000, 100 * 32
local meta = KEYS[1]
local mark, closed, sealed_since, open_since, stamp, skew, steps, open_pinned, sealed_pinned =
  unpack(redis.call('HMGET', meta, 'mark', 'closed', 'sealed_since', 'open_since', 'stamp', 'skew',
    'steps', 'open_pinned', 'sealed_pinned'))
local oldest = sealed_since or open_since
local time = redis.call('TIME')
local clock = time[1] * 1000000 + time[2]
local now = clock + (skew or 0)
stamp = tonumber(stamp) or 0

if now < stamp - SLACK then
  now = stamp + 1
  steps = (steps or '') .. string.format('%016d%016d', now, now - clock)
  redis.call('HSET', meta, 'skew', now - clock, 'steps', steps:sub(-DIGITS_KEPT))
elseif oldest and now > stamp + SLACK then
  redis.call('HSET', meta, 'stamp', now) -- So that a step cannot take the wait so far away.
end

return {
  redis.call('ZCARD', KEYS[2]) + redis.call('ZCARD', KEYS[3]),
  math.max(now - (oldest or now), 0),
  mark or '',
  closed and 1 or 0,
  (open_pinned or 0) + (sealed_pinned or 0),
}
