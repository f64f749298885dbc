"""Court Table AI's REST API, as a translation onto the application's commands."""
