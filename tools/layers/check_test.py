import unittest

from tools.layers.check import layers_in, violations

LAYERS = layers_in("""
| Folder | Job | Uses |
|---|---|---|
| `low` | Mentions `top` | |
| `low/inner` | | `low` |
| `middle`, `twin` | | `low/open.h` |
| `top` | | `low` |

| `later` | Another table | |
""")


def found(path, line):
    return list(violations({path: f"#include <vector>\n{line}\n"}, LAYERS))


class LayersTest(unittest.TestCase):
    def test_allows_what_the_table_says(self):
        for path, header in [
            ("top/a.cc", "low/deep/b.h"),
            ("top/deep/a.h", "top/b.h"),
            ("middle/a.cc", "low/open.h"),
            ("twin/a.cc", "middle/b.h"),
            ("low/a_test.cc", "top/b.h"),
        ]:
            self.assertEqual(found(path, f'#include "{header}"'), [])

    def test_reports_all_else(self):
        for path, line in [
            ("low/a.cc", '#include "top/b.h"'),
            ("low/a.cc", "#  include <top/b.h>"),
            ("low/a.cc", '#include "../top/b.h"'),
            ("low/a.cc", '#include "low/inner/b.h"'),
            ("top/a.cc", '#include "low/inner/b.h"'),
            ("middle/a.cc", '#include "low/closed.h"'),
            ("later/a.cc", ""),
        ]:
            self.assertEqual(len(found(path, line)), 1, line)
