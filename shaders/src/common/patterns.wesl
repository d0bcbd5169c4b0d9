// Cookies and IES profiles.
