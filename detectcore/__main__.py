from detectcore.cli import main

raise SystemExit(main())
