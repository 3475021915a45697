"""R expressions: text to tree (`parser`) and tree to R's own spelling (`deparse`)."""
