"""A class votes on a lineup.

The server's `handlers` take the students' votes and the teacher's kernel shows them in
`panels.round`, which also draws the lineup and reveals it. They share only the `store`.
"""
