sonde_layer(base)
