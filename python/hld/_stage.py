"""What the stages for datatrove, Ray and Spark share."""

PREFIX = "hld_"
DEFAULT_FIELDS = ("verdict", "reason", "score", "machine_fraction")
