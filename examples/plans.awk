# Reads auto_explain's log.  Fails unless the examples' large tables were only ever searched
# through their keys, and at least once each for an ID, an array and a range.

function judge() {
	if (entry !~ /Scan .*on (events|orders|messages|accounts) /)
		return
	# The server's own check of a new foreign key reads whole tables.
	if (entry ~ /Query Text: SELECT fk\./)
		return
	if (entry ~ /Seq Scan|Filter:/ || entry !~ /Index Cond:/) {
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
	exit failed
}
