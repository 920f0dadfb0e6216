# Reads auto_explain's log.  Fails unless the examples' large tables were only ever searched
# through their keys, and at least once each for an ID, an array and a range.
# With -v ordered=1, the client must also have ordered by the time, in both its forms.

# Whether the plan is no more than a Limit on a walk along the key, for an order by the time.
function is_first_page() {
	return entry ~ /ORDER BY [^\n]*(created_at|ulid_timestamp)/ &&
		entry ~ /\n\tLimit [^\n]*\n\t +->  Index [A-Za-z ]* using [a-z]+_pkey [^\n]*\n$/
}

# The key gives only rough bounds for a local date, so that condition is tested again.
function is_filtered() {
	return entry ~ /Filter:/ && entry !~ /Filter: [^\n]*::date/
}

function judge() {
	if (entry !~ /Scan .*on (events|orders|messages|accounts|posts) /)
		return
	# The server's own check of a new foreign key reads whole tables.
	if (entry ~ /Query Text: SELECT fk\./)
		return
	if (is_first_page()) {
		if (entry ~ /Scan Backward using events_pkey/)
			by_function = 1
		if (entry ~ /Scan Backward using posts_pkey/)
			by_column = 1
	} else if (entry ~ /Seq Scan|Sort Key:/ || entry !~ /Index Cond:/ || is_filtered()) {
		printf "The primary key did not answer this query:\n%s", entry
		failed = 1
	}
}

function require(seen, what) {
	if (!seen) {
		print "No query searched the primary key for " what "."
		failed = 1
	}
}

# An entry's later lines start with a tab.
!/^\t/ { judge(); entry = "" }
{ entry = entry $0 "\n" }

/Index Cond: \(+id[):a-z]* = [^A]/ { single = 1 }
/Index Cond: \(+id[):a-z]* = ANY/ { array = 1 }
/Index Cond: \(+id >= .* AND \(id <= / { range = 1 }

END {
	judge()
	require(single, "one ID")
	require(array, "an array")
	require(range, "a range")
	if (ordered) {
		require(by_function, "the order of ulid_timestamp(id)")
		require(by_column, "the order of a generated column")
	}
	exit failed
}
