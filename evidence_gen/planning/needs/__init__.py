"""What a set lacks, in rows per bin, cell and scenario, or in flights to collect."""
