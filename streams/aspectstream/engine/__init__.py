"""The Faust application, its tables, and every use of Faust's private API."""
