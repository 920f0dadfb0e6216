#!/usr/bin/env bash
# load.sh FILE: copy a CSV file into the table "imported".
#
# The first column that holds an ID becomes the primary key, with the type that
# ksid_inspect() finds likeliest.  A header is optional.
set -euo pipefail
export LC_ALL=C PGCLIENTENCODING=UTF8
file=$1

die() {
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

[ -f "$file" ] || die "it is not a file."
csv=$(mktemp)
trap 'rm -f "$csv"' EXIT
contents >"$csv" || die "save it as UTF-8."

# psql would drop the rest of that line, and join it to the next.
[ "$(tr -cd '\0' <"$csv" | wc -c)" -eq 0 ] || die "it holds a NUL byte. Save it as CSV in UTF-8."

# Checked first, lest such a row pass for the header, or another column for the ID.
if rounded=$(head -n 2 "$csv" | grep -Eo -m 1 '[0-9][.,][0-9]+[Ee]\+1[5-8]'); then
	die "a spreadsheet has rounded an ID to ${rounded%%$'\n'*}. Export the column as text."
fi

# Headers and titles have no long word with a digit in it; every ID does.
read -r first word < <(awk '{ for (s = $0; match(s, /[0-9A-Za-z-]+/); s = substr(s, RSTART + RLENGTH))
	if (RLENGTH >= 15 && (word = substr(s, RSTART, RLENGTH)) ~ /[0-9]/) { print NR, word; exit } }' "$csv") ||
	die "no line holds an ID."
[ "$first" -le 2 ] || die "the first ID is on line $first. Remove all but one header line before it."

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
	if [ -z "$format" ]; then
		# Any UUID can be read as a ULID, but a random one then dates from the far future.
		format=$(psql -XAtq -v cell="${cells[i]}" <<<"
			SELECT format FROM ksid_inspect(:'cell')
			WHERE length(trim(:'cell')) >= 15 AND :'cell' ~ '[0-9]' AND format <> 'typeid'
				AND (format LIKE 'uuid%' OR :'cell' !~ '-' OR created_at < now()) LIMIT 1")
		case $format in
		ulid | ksuid | flake) column="id $format PRIMARY KEY" ;;
		uuid*) column='id uuid PRIMARY KEY' ;;
		?*) column='id bigint PRIMARY KEY' ;;
		esac
		[[ -z $format || $first == 1 || ! ${header[i]:-} =~ ^\ *[0-9] ]] ||
			die "line 1 has \"${header[i]:0:100}\", which is neither a heading nor an ID."
	fi
	columns+=${columns:+, }$column
	[ "$i" = 0 ] || empty+=$delimiter
done
[ -n "$format" ] || die "line $first holds no valid ID with a time in it: ${line:0:100}"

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
