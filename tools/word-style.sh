#!/usr/bin/env bash
# Rewrites the report's Word styles from pandoc's own. Smaller type and narrower
# margins let a table of ten columns fit without breaking a number in two, and
# less space around the headings keeps the first page to one.
set -euo pipefail

target=$PWD/inst/rmarkdown/templates/trust-report/skeleton/report-styles.docx
cd "$(mktemp -d)"
pandoc --print-default-data-file reference.docx >styles.zip
unzip -q styles.zip

small='<w:rPr><w:sz w:val="16" /></w:rPr>'
sed -i -z -E -e 's|(<w:sz(Cs)? w:val=)"24"|\1"18"|g' \
  -e 's|(<w:sz(Cs)? w:val=)"28"|\1"22"|g' \
  -e 's|w:before="180" w:after="180"|w:before="60" w:after="60"|' \
  -e 's|w:before="36" w:after="36"|w:before="20" w:after="20"|' \
  -e 's|w:before="480" w:after="240"|w:before="0" w:after="40"|' \
  -e 's|<w:spacing w:after="200" />|<w:spacing w:after="60" />|' \
  -e 's|w:before="200"|w:before="120"|g' -e 's|w:w="108"|w:w="50"|g' \
  -e "s|<w:tblPr>|$small&|" word/styles.xml
margins=$(printf 'w:%s="900" ' top right bottom left header footer)
page="<w:sectPr><w:pgMar $margins w:gutter=\"0\" /></w:sectPr>"
sed -i "s|<w:sectPr />|$page|" word/document.xml

zip -q styles.zip word/styles.xml word/document.xml
cp styles.zip "$target"
