#!lua flags=no-writes
-- Read whose likes some cached sets hold.
--
-- KEYS  each user's likes
-- Reply per user: the fingerprint, or nil
local fingerprints = {}
for i, likes in ipairs(KEYS) do
  fingerprints[i] = redis.call('ZSCORE', likes, '@')
end
return fingerprints
