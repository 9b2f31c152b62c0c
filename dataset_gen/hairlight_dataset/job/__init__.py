"""From a plan to a folder of samples: on one machine, in shards or on a cluster."""
