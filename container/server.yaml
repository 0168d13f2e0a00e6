# The entry for Docker's MCP Toolkit. See docs/container.md.
name: hdf
title: HDF security scans
description: Reads, queries, gates and compares security scan results, and looks up CVEs and weaknesses.
type: server
image: hdf-mcp:local

config:
  - name: hdf
    description: Where the scans are
    type: object
    properties:
      scans:
        type: string
        description: The absolute path of the folder that holds the scans
    required: [scans]

volumes:
  - "{{hdf.scans}}:/scans:ro"
  - hdf-index:/data

# Every host that a feed is on or redirects to. Only the sync tools use the network.
allowHosts:
  - raw.githubusercontent.com:443
  - api.github.com:443
  - github.com:443
  - objects.githubusercontent.com:443
  - release-assets.githubusercontent.com:443
  - cwe.mitre.org:443
  - capec.mitre.org:443
  - www.cisa.gov:443
  - epss.empiricalsecurity.com:443
