#!lua flags=allow-oom
-- Delete one SCAN page of a closed and drained shard's cached keys; reopen it after the last page.
-- Each call leaves a token that the next must find on the same run of the server, because a
-- rollback brings deleted keys back, and a SCAN cursor skips keys after a restart.
--
-- KEYS  meta, open slice, sealed slice; the keys to delete
-- ARGV  the id that closed the shard; the last call's token ('' to begin, before the first SCAN);
--       this call's token ('' after the last page)
-- Reply 1, or 0 if the shard is no longer in that state
local meta = KEYS[1]
local closed, scanned = unpack(redis.call('HMGET', meta, 'closed', 'scanned'))
local info = redis.pcall('INFO', 'server')
local run = type(info) == 'string' and info:match('run_id:(%x+)') or ''
if closed ~= ARGV[1] or redis.call('EXISTS', KEYS[2], KEYS[3]) > 0 then
  return 0
elseif ARGV[2] ~= '' and run .. ARGV[2] ~= scanned then
  return 0
end

if KEYS[4] then
  redis.call('UNLINK', unpack(KEYS, 4))
end
if ARGV[3] == '' then
  redis.call('HDEL', meta, 'closed', 'closed_at', 'floor', 'scanned')
else
  redis.set_repl(redis.REPL_NONE) -- Where scripts may not call INFO, a restart still loses it.
  redis.call('HSET', meta, 'scanned', run .. ARGV[3])
end
return 1
