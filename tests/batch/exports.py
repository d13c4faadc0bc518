CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (5119),Perceptron (5120),Current Score,Final Grade
,,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only),(read only)
"Vale, Ria",311,S0042,rvale,A,4.00,,80,B
"Müller, Zoë",312,311,zoe,A,5.00,EX,90,A
"Lee, Bob",313,S0044,blee,B,3.00,6.50,70,C
"Wu, Kim",314,S0045,kwu,B,,,,
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (grade),Feedback comments
Participant 5507,Ria Vale,ria@example.edu,Submitted,,20.00,Yes,-,"- see me
later"
Participant 5508,=Bob(),bob@example.edu,Submitted,,20.00,No,-,
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,\
Lab 2: Perceptron Points Grade <Numeric MaxPoints:40 Weight:10>,End-of-Line Indicator
#0042,#rvale,Vale,Ria,4,,#
#0043,#blee,Lee,Bob,4,,#
#0044,#blee2,Lee,Bob,4,,#
"""
