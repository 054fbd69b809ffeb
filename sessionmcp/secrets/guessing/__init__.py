"""The net under the rules: a small trained network judges syntax and phrasing that no rule foresaw."""
