"""A toy encounter simulator. Its manoeuvres are scripted: it is no model of the VCAS or HCAS networks.

`vertical` and `horizontal` fly a batch of encounters as arrays, and `logs` writes them as CSV.
"""
