#!/usr/bin/env bash
# Rewrites the report's Word styles from pandoc's own. Smaller type and narrower
# margins let a table of ten columns fit without breaking a number in two.
set -euo pipefail

target=$PWD/inst/rmarkdown/templates/trust-report/skeleton/report-styles.docx
cd "$(mktemp -d)"
pandoc --print-default-data-file reference.docx >styles.zip
unzip -q styles.zip

small='<w:rPr><w:sz w:val="17" /></w:rPr>'
sed -i -z -E -e 's|(<w:sz(Cs)? w:val=)"24"|\1"20"|g' \
  -e "s|<w:tblPr>|$small&|" word/styles.xml
margins=$(printf 'w:%s="1080" ' top right bottom left header footer)
page="<w:sectPr><w:pgMar $margins w:gutter=\"0\" /></w:sectPr>"
sed -i "s|<w:sectPr />|$page|" word/document.xml

zip -q styles.zip word/styles.xml word/document.xml
cp styles.zip "$target"
