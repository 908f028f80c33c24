#!lua flags=allow-oom
-- Delete one SCAN page of a closed and drained shard's cached keys; reopen it after the last page.
-- The scan's place is kept with the shard, so that a rollback cannot bring skipped keys back.
--
-- KEYS  meta, open slice, sealed slice; the keys to delete
-- ARGV  the id that closed the shard; the SCAN cursor before this page; the cursor after it
-- Reply 1, or 0 if the shard is no longer in that state
local meta = KEYS[1]
local closed, scanned = unpack(redis.call('HMGET', meta, 'closed', 'scanned'))
if closed ~= ARGV[1] or redis.call('EXISTS', KEYS[2], KEYS[3]) > 0 then
  return 0
elseif ARGV[2] ~= '0' and ARGV[2] ~= scanned then
  return 0
end

if KEYS[4] then
  redis.call('UNLINK', unpack(KEYS, 4))
end
if ARGV[3] == '0' then
  redis.call('HDEL', meta, 'closed', 'closed_at', 'floor', 'scanned')
else
  redis.call('HSET', meta, 'scanned', ARGV[3])
end
return 1
