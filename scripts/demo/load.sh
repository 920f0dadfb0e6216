#!/usr/bin/env bash
# load.sh FILE: copy a CSV file into the table "imported".
#
# The first column that holds an ID becomes the primary key, with the type that
# ksid_inspect() finds likeliest.  A header is optional.
set -euo pipefail
export LC_ALL=C PGCLIENTENCODING=UTF8
file=$1

refuse() {
	echo "Cannot load ${file##*/}: $*" >&2
	exit 1
}

# In UTF-8, with Unix line ends, and with no byte-order mark for COPY to take for data.
contents() {
	local encoding=UTF-8
	iconv -f UTF-8 -t UTF-8 "$file" >/dev/null 2>&1 || encoding=WINDOWS-1252
	case $(head -c 2 "$file" | od -An -tx1) in
	*'ff fe' | *'fe ff') encoding=UTF-16 ;;
	esac
	iconv -f "$encoding" -t UTF-8 "$file" | sed '1s/^\xEF\xBB\xBF//; s/\r$//' | tr '\r' '\n'
}

# The record that starts on line $1, without its quotes or the delimiters within them.
record() {
	tail -n "+$1" "$csv" | awk -F '"' '!done { for (i = 1; i <= NF; i++) {
		if (i > 1) quoted = !quoted; if (quoted) gsub(/[,;\t|]/, " ", $i); printf "%s", $i }
		done = !quoted }'
}

# The line number and text of the first long word with a digit in it.  This tells data
# from headings and counts, which ksid_inspect() would read as Flakes or Snowflakes.
long_word() {
	awk '{ for (s = $0; match(s, /[0-9A-Za-z-]+/); s = substr(s, RSTART + RLENGTH))
		if (RLENGTH >= 15 && (word = substr(s, RSTART, RLENGTH)) ~ /[0-9]/) { print NR, word; exit } }'
}

# The likeliest format of the text $1 that has an F_timestamp(), and its SQL type.
# Any UUID can be read as a ULID, but a random one then dates from the far future.
recognise() {
	psql -XAtq -F ' ' -v cell="$1" <<-'END'
		SELECT format, proargtypes[0]::regtype
		FROM ksid_inspect(:'cell') WITH ORDINALITY JOIN pg_proc ON proname = format || '_timestamp'
		WHERE format <> 'ulid' OR created_at < now()
			OR ulid_or_null(:'cell')::text = upper(trim(:'cell'))
		ORDER BY ordinality LIMIT 1
	END
}

[ -f "$file" ] || refuse "it is not a file."
csv=$(mktemp)
trap 'rm -f "$csv"' EXIT
contents >"$csv" || refuse "save it as UTF-8."

# psql would drop the rest of that line, and join it to the next.
[ "$(tr -cd '\0' <"$csv" | wc -c)" -eq 0 ] || refuse "it holds a NUL byte. Save it as CSV in UTF-8."

# Checked first, lest such a row pass for the header, or another column for the ID.
if rounded=$(head -n 2 "$csv" | grep -Eo -m 1 '[0-9][.,][0-9]+[Ee]\+1[5-8]'); then
	refuse "a spreadsheet has rounded an ID to ${rounded%%$'\n'*}. Export the column as text."
fi

read -r first word < <(long_word <"$csv") || refuse "no line holds an ID."
[ "$first" -le 2 ] || refuse "the first ID is on line $first. Remove all but one header line before it."

# The delimiter is the one next to the ID, since the other cells may hold any of them.
line=$(record "$first")
delimiter=, any=$'[,;|\t]'
if [[ $line =~ $word\ *($any) || $line =~ ($any)\ *$word ]]; then
	delimiter=${BASH_REMATCH[1]}
fi
mapfile -t -d "$delimiter" cells < <(printf '%s' "$line$delimiter")
mapfile -t -d "$delimiter" header < <(record 1)

columns='' format='' empty=''
for i in "${!cells[@]}"; do
	column="column$((i + 1)) text"
	if [[ -z $format && -n $(long_word <<<"${cells[i]}") ]] &&
		read -r format type < <(recognise "${cells[i]}"); then
		column="id $type PRIMARY KEY"
		[[ $first == 1 || ! ${header[i]:-} =~ ^\ *[0-9] ]] ||
			refuse "line 1 has \"${header[i]:0:100}\", which is neither a heading nor an ID."
	fi
	columns+=${columns:+, }$column
	[ "$i" = 0 ] || empty+=$delimiter
done
[ -n "$format" ] || refuse "line $first holds no valid ID with a time in it: ${line:0:100}"

# Blank lines become empty rows, which COPY skips; so its line numbers stay true.
# Unquoted, a line of \. would end the data early.
awk -v empty="$empty" '!quoted && /^[ \t]*$/ { $0 = empty } !quoted && $0 == "\\." { $0 = "\"\\.\"" }
	{ print; quoted = (quoted + gsub(/"/, "")) % 2 }' "$csv" |
	psql -Xq -1 -v ON_ERROR_STOP=1 -c "CREATE TABLE imported ($columns)" \
		-c "COPY imported FROM STDIN (FORMAT csv, HEADER $((first - 1)), DELIMITER '$delimiter')
			WHERE num_nonnulls($(sed -E 's/ (text|[a-z]+ PRIMARY KEY)//g' <<<"$columns")) > 0"

echo "== ${file##*/}, loaded with COPY as $format"
psql -Xq -e -v ON_ERROR_STOP=1 <<-END
	SELECT count(*), min(${format}_timestamp(id)), max(${format}_timestamp(id)) FROM imported;
	SELECT ${format}_timestamp(id), * FROM imported ORDER BY id LIMIT 5;
END
