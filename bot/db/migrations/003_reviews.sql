-- It served only a remark that is no longer made.
DROP TABLE short_draws;
