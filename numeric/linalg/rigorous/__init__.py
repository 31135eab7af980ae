"""Methods for exact input: ranks are exact, and answers are rationals or proved balls."""
