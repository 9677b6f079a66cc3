sonde_layer(views sonde_analysis)
