# Unpacks the archive that follows this script.
prefix=$(pwd) accepted= nested=
for option in "$@"; do
  case $option in
    --prefix=*) prefix=${option#*=} ;;
    --skip-license) accepted=yes ;;
    --include-subdir) nested=yes ;;
    --exclude-subdir) nested=no ;;
    --version) printf '%s\n' "$title"; exit 0 ;;
    *)
      printf 'Usage: %s [--prefix=<dir>] [--include-subdir | --exclude-subdir] [--skip-license]\n' "$0"
      test "$option" = --help
      exit ;;
  esac
done
printf '%s\n' "$title"
if test -z "$accepted"; then
  printf '%s\nDo you accept the license? [yN] ' "$license"
  read -r answer
  case $answer in [yY]*) ;; *) echo "The license was not accepted." >&2; exit 1 ;; esac
  if test -z "$nested"; then
    printf 'Unpack into the subdirectory %s of %s? [Yn] ' "$folder" "$prefix"
    read -r answer
    case $answer in [nN]*) ;; *) nested=yes ;; esac
  fi
fi
test "$nested" != yes || prefix=$prefix/$folder
mkdir -p -- "$prefix" && tail -n "+$archive_line" -- "$0" | (cd -- "$prefix" && tar xzf -) || exit 1
printf 'Unpacked into %s\n' "$prefix"
exit 0
