#!lua
-- Remember what the database has said of some credentials. Nothing is saved or replicated: a
-- ticket that is lost is only asked for again.
--
-- KEYS  each ticket
-- ARGV  per ticket: whom it stands for (':' for nobody), its life in ms
redis.set_repl(redis.REPL_NONE)
for i, seen in ipairs(redis.call('MGET', unpack(KEYS))) do
  local value = ARGV[2 * i - 1]
  -- A revocation ('') may be later than the database's answer, and so may a user who is new.
  if not seen or (seen ~= '' and value ~= ':') then
    redis.call('SET', KEYS[i], value, 'PX', ARGV[2 * i])
  end
end
