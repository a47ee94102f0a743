name: Trust report
description: Where a classifier can be trusted, with the guarantees in plain words.
create_dir: false
