"""Who acts together: pair weights, cliques and rings."""
