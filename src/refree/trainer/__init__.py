"""From labelled files to a fitted model: inputs, resources and fitting."""
