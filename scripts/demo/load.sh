#!/usr/bin/env bash
# load.sh FILE: copy a CSV file into the table "imported".
#
# The first column that holds an ID becomes the primary key, with the type that
# ksid_inspect() finds likeliest.  A header is optional.
set -euo pipefail
export LC_ALL=C
file=$1

die() {
	echo "Cannot load ${file##*/}: $*" >&2
	exit 1
}

# Spreadsheets begin with a byte-order mark, which COPY would take for data.
contents() {
	case $(head -c 2 "$file" | od -An -tx1) in
	*'ff fe' | *'fe ff') iconv -f UTF-16 -t UTF-8 "$file" ;;
	*) sed '1s/^\xEF\xBB\xBF//' "$file" ;;
	esac | sed 's/\r$//' | tr '\r' '\n'
}

[ -f "$file" ] || die "it is not a file."
csv=$(mktemp)
contents >"$csv"

# Headers and titles have no long word with a digit in it; every ID does.
first=$(awk '{ for (s = $0; match(s, /[0-9A-Za-z-]+/); s = substr(s, RSTART + RLENGTH))
	if (RLENGTH >= 15 && substr(s, RSTART, RLENGTH) ~ /[0-9]/) { print NR; exit } }' "$csv")
[ -n "$first" ] || die "no line holds an ID."
[ "$first" -le 2 ] || die "the first ID is on line $first, and only a header may come before it."

# Quoted cells may hold delimiters; for finding the ID, those can go.
line=$(sed -n "${first}p" "$csv" | awk -F '"' '{ for (i = 1; i <= NF; i++) {
	if (i % 2 == 0) gsub(/[,;\t|]/, " ", $i); printf "%s", $i } }')
delimiter=,
for candidate in '|' ';' $'\t'; do
	[[ $line != *"$candidate"* ]] || delimiter=$candidate
done
mapfile -t -d "$delimiter" cells < <(printf '%s' "$line$delimiter")

columns='' format='' empty=''
for i in "${!cells[@]}"; do
	column="column$((i + 1)) text"
	if [ -z "$format" ]; then
		format=$(psql -XAtq -v cell="${cells[i]}" <<<"
			SELECT format FROM ksid_inspect(:'cell')
			WHERE length(trim(:'cell')) >= 15 AND :'cell' ~ '[0-9]' AND format <> 'typeid' LIMIT 1")
		case $format in
		ulid | ksuid | flake) column="id $format PRIMARY KEY" ;;
		uuid*) column='id uuid PRIMARY KEY' ;;
		?*) column='id bigint PRIMARY KEY' ;;
		esac
	fi
	columns+=${columns:+, }$column
	[ "$i" = 0 ] || empty+=$delimiter
done
[ -n "$format" ] || die "line $first holds no valid ID: ${line:0:100}"

# Blank lines become empty rows, which COPY skips; so its line numbers stay true.
encoding=UTF8
iconv -f UTF-8 -t UTF-8 "$csv" >/dev/null 2>&1 || encoding=WIN1252
awk -v empty="$empty" '{ print (!quoted && /^[ \t]*$/) ? empty : $0; quoted = (quoted + gsub(/"/, "")) % 2 }' "$csv" |
	psql -Xq -1 -v ON_ERROR_STOP=1 -c "CREATE TABLE imported ($columns)" \
		-c "COPY imported FROM STDIN (FORMAT csv, HEADER $((first - 1)), DELIMITER '$delimiter', ENCODING '$encoding')
			WHERE num_nonnulls($(sed -E 's/ (text|[a-z]+ PRIMARY KEY)//g' <<<"$columns")) > 0"

echo "== ${file##*/}, loaded with COPY as $format"
psql -Xq -e -v ON_ERROR_STOP=1 <<-END
	SELECT count(*), min(${format}_timestamp(id)), max(${format}_timestamp(id)) FROM imported;
	SELECT ${format}_timestamp(id), * FROM imported ORDER BY id LIMIT 5;
END
