"""R's random stream and the generators that draw from it."""
