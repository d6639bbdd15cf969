CREATE TABLE raw.web_orders (
    order_id    int           NOT NULL PRIMARY KEY,
    customer_id int           NULL,
    ordered_on  date          NOT NULL,
    amount      decimal(12,2) NULL
);

CREATE TABLE raw.store_orders (
    receipt_no  int           NOT NULL PRIMARY KEY,
    customer_id int           NULL,
    sold_on     date          NOT NULL,
    total       decimal(12,2) NULL,
    status      varchar(10)   NULL CHECK (status IN ('paid', 'cancelled'))
);

CREATE TABLE raw.test_accounts (
    customer_id int NULL
);

CREATE TABLE dw.orders (
    order_id    int           NOT NULL,
    channel     varchar(10)   NOT NULL,
    customer_id int           NULL,
    ordered_on  date          NOT NULL,
    amount      decimal(12,2) NULL
);
GO

CREATE VIEW dw.daily_orders AS
SELECT ordered_on, COUNT(*) AS orders, SUM(amount) AS amount
FROM dw.orders
GROUP BY ordered_on;
